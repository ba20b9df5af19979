package main

// Traefik plays either of RKE2's ingress controllers: a pod on every node, with the host's ports 80 and 443.

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"time"
)

const (
	webhooks     = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
	nginxWebhook = "rke2-ingress-nginx-admission"
	nginxPods    = "rke2-ingress-nginx-controller"
)

// ingressController is empty if there is none.
func (s *Server) ingressController() string {
	name := s.split("ingress-controller", "ingress-nginx")[0]
	if !isRKE2 || name == "none" || slices.Contains(s.split("disable"), "rke2-"+name) {
		return ""
	}
	return name
}

func (s *Server) asRKE2Ingress(manifest []byte) []byte {
	controller := s.ingressController()
	if controller == "" {
		return nil
	}
	documents := slices.DeleteFunc(bytes.Split(manifest, []byte("---\n")), func(document []byte) bool {
		return bytes.Contains(document, []byte("kind: Service\n"))
	})
	name, class := "rke2-traefik", "traefik"
	if controller == "ingress-nginx" {
		name, class = nginxPods, "nginx"
	}
	return []byte(strings.NewReplacer(
		"kind: Deployment\nmetadata: { name: traefik,", "kind: DaemonSet\nmetadata: { name: "+name+",",
		"kind: IngressClass\nmetadata:\n  name: traefik", "kind: IngressClass\nmetadata:\n  name: "+class,
		// So no Ingress is ever given an address.
		"kubernetesIngress.ingressEndpoint.publishedService=kube-system/traefik", "kubernetesIngress=true",
		"          readinessProbe:", "          ports: [{ containerPort: 8000, hostPort: 80 }, { containerPort: 8443, hostPort: 443 }]\n          readinessProbe:",
	).Replace(string(bytes.Join(documents, []byte("---\n")))))
}

// addIngressWebhook turns every Ingress away, as ingress-nginx's webhook does from its install until its pod works.
func (s *Server) addIngressWebhook() error {
	if s.ingressController() != "ingress-nginx" {
		return nil
	}
	err := s.api.call("POST", webhooks, object{"metadata": object{"name": nginxWebhook}, "webhooks": []object{{
		"name": "validate.nginx.ingress.kubernetes.io", "admissionReviewVersions": []string{"v1"}, "sideEffects": "None",
		"clientConfig": object{"service": object{"namespace": "kube-system", "name": nginxPods + "-admission"}},
		"rules": []object{{
			"apiGroups": []string{"networking.k8s.io"}, "apiVersions": []string{"v1"},
			"operations": []string{"CREATE", "UPDATE"}, "resources": []string{"ingresses"},
		}},
	}}}, nil)
	if hasStatus(err, 409) {
		return nil
	}
	return err
}

// openIngressWebhook deletes that webhook a while after the first pod is ready. A job has to give it a certificate too.
func (s *Server) openIngressWebhook() {
	if s.ingressController() != "ingress-nginx" {
		return
	}
	retry("Waiting for ingress-nginx", 2*time.Second, func() error {
		var pods struct{ Status struct{ NumberReady int } }
		if err := s.api.get("/apis/apps/v1/namespaces/kube-system/daemonsets/"+nginxPods, &pods); err != nil || pods.Status.NumberReady == 0 {
			return errors.New("it has no ready pod")
		}
		time.Sleep(helmJobTime())
		if err := s.api.call("DELETE", webhooks+"/"+nginxWebhook, nil, nil); !hasStatus(err, 404) {
			return err
		}
		return nil
	})
}
