name: routes
description: An API on Cloud Run and a site in a bucket, on one address
runtime: nodejs
