name: cloud-run
description: HTTPS for a Cloud Run service. `npm start` runs this project on the simulator.
runtime: nodejs
main: examples/cloud-run
