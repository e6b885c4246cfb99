name: gke-ingress
description: HTTPS for a Service on GKE through an Ingress, with a certificate whose name you choose
runtime: nodejs
