# A small test cloud's metadata service times out when many machines boot at once.
- op: add
  path: /spec/template/spec/configDrive
  value: true
