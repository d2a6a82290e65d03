# The shop
all:
  hosts:
    mail.example.com:2525:
  children:
    prod:
      vars:
        ansible_user: deploy
        domain: example.net
      children:
        web:
          hosts:
            web[01:03].example.com:
            canary:
              ansible_host: 192.0.2.9
              ansible_user: ann
              rack: row 4
        db:
          hosts:
            db-[a:b]:
              ansible_host: "{{ inventory_hostname }}.{{ domain }}"
              ansible_password: hunter2
          vars:
            ansible_port: 2200
            ansible_ssh_common_args: -o ProxyJump=gate.example.com
