name: cloud-run
description: HTTPS for a Cloud Run service, with a managed certificate, a redirect and DNS records
runtime: nodejs
