# The servers that tests start. They have an environment of their own, since their libraries clash with ours.
name: edgemill-servers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - postgresql
  - psqlodbc
  - mysql-server
  - mysql-client
  - sqlite
  - seaweedfs  # for S3
  - openjdk=11  # for HugeGraph
  - redis-server=7.4
