// pulumi config set gcp:project my-project
// pulumi config set zone example-com      # a Cloud DNS zone of that project
// pulumi config set domain example.com
import * as pulumi from "@pulumi/pulumi";
import { declareShop } from "./shop";

const config = new pulumi.Config();

export const { url } = declareShop(config.require("domain"), config.require("zone"));
