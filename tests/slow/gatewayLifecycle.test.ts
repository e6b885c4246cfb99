import { gkeLifecycle } from "../stories/gkeLifecycle";

describe("a site behind a GkeGateway", function () {
  gkeLifecycle(this, "Gateway");
});
