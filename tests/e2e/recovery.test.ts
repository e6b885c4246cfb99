import { recovery } from "../stories/recovery";

describe("under a fixed name, the site stays up", function () {
  recovery(this, "web");
});
