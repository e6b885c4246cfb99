name: instance-groups
description: Managed instance groups in two regions, with their health check and firewall rule
runtime: nodejs
