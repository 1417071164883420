apiVersion: v2
name: shop
version: 1.2.3
appVersion: 1.0.0
