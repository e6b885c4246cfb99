name: wildcard
description: One certificate for a domain and every host below it, validated by DNS
runtime: nodejs
