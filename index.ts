import { Cluster, readStackConfig } from "./components";

export const { kubeconfig, apiEndpoint, nodes, userData } = new Cluster("cluster", readStackConfig());
