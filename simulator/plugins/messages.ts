/** The parts of Pulumi's provider protocol that every resource plugin needs. */
import { Metadata, status } from "@grpc/grpc-js";
import { ErrorResourceInitFailed } from "@pulumi/pulumi/proto/provider_pb";
import { Status } from "@pulumi/pulumi/proto/status_pb";
import { Any } from "google-protobuf/google/protobuf/any_pb";
import { type JavaScriptValue, Struct } from "google-protobuf/google/protobuf/struct_pb";

export const bagOf = (struct: Struct | undefined): Record<string, unknown> => struct?.toJavaScript() ?? {};
export const structOf = (bag: object): Struct => Struct.fromJavaScript(bag as Record<string, JavaScriptValue>);

/** The error for a step that failed though its object exists. The engine records the state. */
export function partialFailure(id: string, outputs: object, reasons: readonly string[]): Error {
  const message = reasons.join("\n");
  const partial = new ErrorResourceInitFailed()
    .setId(id)
    .setProperties(structOf(outputs))
    .setReasonsList([...reasons]);
  const detail = new Any();
  detail.pack(partial.serializeBinary(), "pulumirpc.ErrorResourceInitFailed");
  const details = new Status().setCode(status.UNKNOWN).setMessage(message).setDetailsList([detail]);
  const metadata = new Metadata();
  metadata.add("grpc-status-details-bin", Buffer.from(details.serializeBinary()));
  return Object.assign(new Error(message), { metadata });
}
