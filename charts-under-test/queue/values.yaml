image: registry.example.com/queue

storage:
  size: 1Gi
  # Put all of the chart's labels on the claims. One of them holds the chart's version.
  allLabels: false

migration:
  # Give the migration an account of its own, from the first upgrade on.
  ownAccount: false
