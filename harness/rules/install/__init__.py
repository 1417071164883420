"""Reports the steps of `helm install` that fail, and the same steps of `helm upgrade`."""
