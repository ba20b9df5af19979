import { z } from "zod";
import { address, dnsName } from "../../spec/values";

export const clusterKeys = {
  api: z
    .strictObject({
      names: z
        .array(z.union([address, dnsName]))
        .default([])
        .describe("More names for the API's certificate."),
      vip: address.optional().describe("A free address on the servers' network, which floats between them."),
    })
    .prefault({})
    .describe("How clients reach the API."),
};
