name: gke-managed-certificate
description: GKE's own ManagedCertificate on an Ingress that the program declares itself
runtime: nodejs
