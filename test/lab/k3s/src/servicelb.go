package main

import "slices"

type balancerAddress struct {
	IP string `json:"ip"`
}

// syncLoadBalancers gives each LoadBalancer Service the address of every Ready node. kube-proxy does the rest.
func (s *Server) syncLoadBalancers(nodes []Node) error {
	var addresses []balancerAddress
	for _, node := range nodes {
		if node.condition("Ready").Status == "True" {
			addresses = append(addresses, balancerAddress{node.address()})
		}
	}
	var services struct {
		Items []struct {
			Metadata struct{ Name, Namespace string }
			Spec     struct{ LoadBalancerClass string }
			Status   struct {
				LoadBalancer struct{ Ingress []balancerAddress }
			}
		}
	}
	if err := s.api.get("/api/v1/services?fieldSelector=spec.type%3DLoadBalancer", &services); err != nil {
		return err
	}
	for _, service := range services.Items {
		if service.Spec.LoadBalancerClass != "" || slices.Equal(service.Status.LoadBalancer.Ingress, addresses) {
			continue
		}
		url := "/api/v1/namespaces/" + service.Metadata.Namespace + "/services/" + service.Metadata.Name + "/status"
		if err := s.api.call("PATCH", url, object{"status": object{"loadBalancer": object{"ingress": addresses}}}, nil); err != nil {
			return err
		}
	}
	return nil
}
