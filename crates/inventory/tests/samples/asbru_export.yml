---
__PAC__EXPORTED__:
  children:
    ebcdf553-7c1e-4b5a-9d20-07cf14f7eff3: 1
ebcdf553-7c1e-4b5a-9d20-07cf14f7eff3:
  _is_group: 1
  _protected: 0
  children:
    f708871a-7c1e-4b5a-9d20-082e46ba99da: 1
  description: "Connection group 'Lab - copy'"
  name: 'Lab - copy'
  parent: __PAC__EXPORTED__
  screenshots: []
f708871a-7c1e-4b5a-9d20-082e46ba99da:
  auth type: userpass
  cluster: []
  ip: 192.0.2.51
  method: SSH
  name: 'build - copy'
  options: ' -x'
  original_parent: __PAC__ROOT__
  parent: ebcdf553-7c1e-4b5a-9d20-07cf14f7eff3
  pass: plain-s3cret
  port: 22
  title: build
  use proxy: 0
  user: ci
