"""A real kube-apiserver on loopback, asked for its verdicts."""
