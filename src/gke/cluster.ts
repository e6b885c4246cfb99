import * as pulumi from "@pulumi/pulumi";

const ANY_KUBERNETES_TYPE = "kubernetes:core/v1:Service";

/** What the Kubernetes provider of a component was told, for the arguments that the component was not given. */
export interface ClusterSettings {
  readonly namespace: pulumi.Output<string>;
  /** Resolves to `undefined` unless the provider has a kubeconfig that selects its cluster by itself. */
  readonly kubeconfig: pulumi.Output<string>;
}

/** An explicit provider does not see stack config, so the two are never mixed. */
export function clusterSettingsOf(component: pulumi.Resource): ClusterSettings {
  // Every input of a provider is also one of its outputs, though its type declares none.
  const provider = component.getProvider(ANY_KUBERNETES_TYPE) as Record<string, unknown> | undefined;
  const config = new pulumi.Config("kubernetes");
  const read = (key: string): pulumi.Output<string | undefined> =>
    pulumi.output((provider ? provider[key] : config.get(key)) as pulumi.Input<string | undefined>);

  const kubeconfig = pulumi
    .all([read("kubeconfig"), read("context"), read("cluster")])
    // A provider fills in KUBECONFIG by itself. That is whichever cluster this machine last used, not the user's word.
    .apply(([given, context, cluster]) => (context || cluster || given === process.env.KUBECONFIG ? undefined : given));
  return {
    namespace: read("namespace").apply((given) => given || "default"),
    kubeconfig: kubeconfig as pulumi.Output<string>,
  };
}
