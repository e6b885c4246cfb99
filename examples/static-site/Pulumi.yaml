name: static-site
description: A static site in a bucket, behind Cloud CDN, on IPv4 and IPv6
runtime: nodejs
