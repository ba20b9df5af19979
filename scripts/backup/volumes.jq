# From the Node, the list of PersistentVolumes and the list of claims: the folders that may be this node's volumes.

def fits($value):
  (.values // [] | any(. == $value)) as $listed
  | if .operator == "In" then $listed
    elif .operator == "NotIn" then $listed | not
    elif .operator == "Exists" then $value != null
    elif .operator == "DoesNotExist" then $value == null
    else true end;

def selects($node):
  all(.matchExpressions[]?; fits($node.labels[.key])) and all(.matchFields[]?; fits($node.name));

def skipped: .metadata.annotations["bramble/backup"] == "skip";

.[0].metadata as $node
| [.[2].items[] | select(skipped) | "\(.metadata.namespace)/\(.metadata.name)"] as $skippedClaims
| [
    .[1].items[]
    | select(skipped | not)
    | .spec
    | select((.local // .hostPath) and .volumeMode != "Block")
    | .nodeAffinity.required.nodeSelectorTerms as $terms
    | select($terms == null or any($terms[]; selects($node)))
    | {
        path: ((.local // .hostPath).path | sub("(?<last>[^/])/+$"; .last)),
        claim: (if .claimRef then "\(.claimRef.namespace)/\(.claimRef.name)" else null end),
        pinned: ($terms != null)
      }
    | select((.claim | IN($skippedClaims[]) | not) and (.path | test("^/[^\n]*$")))
  ]
| group_by(.path)[]
| {path: .[0].path, claims: map(.claim // empty), pinned: all(.[]; .pinned)}
