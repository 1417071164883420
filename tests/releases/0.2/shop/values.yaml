image: example.com/shop
level: info
metricsPort: 9090
token: only-for-tests
