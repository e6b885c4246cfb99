name: external-dns
description: HTTPS for a domain whose DNS is not in Cloud DNS
runtime: nodejs
