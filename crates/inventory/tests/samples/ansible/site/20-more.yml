green:
  vars: &usual
    order: later-file
    enabled: yes
  hosts:
    extra[1:2]:
      <<: *usual
      ansible_port: "2022"
      version: "1.10"
amber:
  hosts: db1
  children:
    green:
