apiVersion: v2
name: queue
description: A message queue with a migration hook, which installs in every case and may fail to upgrade
version: 0.1.0
appVersion: 2.4.0
