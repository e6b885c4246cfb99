name: gke-gateway
description: A wildcard certificate on a GKE Gateway, with routes and a redirect from www
runtime: nodejs
