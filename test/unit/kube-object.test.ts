import assert from "node:assert/strict";
import { otherVersions } from "../../components/pulumi/kube-object";

describe("the earlier types of an object's resource", () => {
  const typesOf = (apiVersion, kind) => otherVersions({ apiVersion, kind }).map(({ type }) => type);

  it("are its kind in the other versions of its group", () => {
    assert.ok(typesOf("example.org/v1", "Lamp").includes("kubernetes:example.org/v1beta1:Lamp"));
    const scaler = "HorizontalPodAutoscaler";
    assert.ok(typesOf("autoscaling/v2", scaler).includes(`kubernetes:autoscaling/v1:${scaler}`));
    assert.ok(typesOf("apps/v2", "Deployment").includes("kubernetes:apps/v1:Deployment"));
  });

  it("are none where Kubernetes has no other version, since each costs time at every run", () => {
    assert.deepEqual([...typesOf("v1", "Service"), ...typesOf("apps/v1", "Deployment")], []);
  });
});
