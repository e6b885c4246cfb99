import { recovery } from "../stories/recovery";

describe("under a derived name, the site stays up", function () {
  recovery(this);
});
