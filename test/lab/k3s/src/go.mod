module bramble/k3s-standin

go 1.25

require go.yaml.in/yaml/v2 v2.4.2
