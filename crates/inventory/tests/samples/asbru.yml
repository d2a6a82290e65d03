---
__PAC__EXPORTED__FULL__: 1
defaults:
  auto accept key: 1
  auto cluster:
    lab:
      desc: ''
      host: '^192\.0\.2\.2\d$'
      name: ''
      title: ''
    odd:
      desc: ''
      host: ''
      name: '^(?!web)'
      title: ''
  command prompt: '(([#%:>~\$\] ])(?!\g{-1})){3,4}|(\w[@\/]\w|sftp).*?[#%>~\$\]]|([\w\-\.]+)[%>\$\]]( |\033)|^[#%\$>\:\]~] *$'
  global variables:
    domain:
      hidden: ''
      value: example.com
    shared:
      hidden: 1
      value: 53616c7465645f5f4e61bc0000000000f0e9edc677ca1a2a68ddf72acf919db2
    spare:
      hidden: ''
      value: yes
  keepass:
    database: ''
    password: 53616c7465645f5f4e61bc00000000005c4aa135f78c9e29
    use_keepass: 0
  local commands:
    - confirm: ''
      description: Ping
      intro: 1
      txt: 'ping -c1 <IP>'
  password prompt: "([pP]ass|[pP]ass[wW]or[dt](\\s+for\\s+|\\w+@[\\w\\-\\.]+)*|[cC]ontrase.a|Enter passphrase for key '.+')\\s*:\\s*$"
  proxy: No
  remote commands:
    - confirm: ''
      description: Disk space
      intro: 1
      txt: df -h
    - confirm: ''
      description: Type password
      intro: 1
      txt: '<PASS>'
  save session logs: ''
  session log pattern: <UUID>_<NAME>_<DATE_Y><DATE_M><DATE_D>_<TIME_H><TIME_M><TIME_S>.txt
  sudo password: 53616c7465645f5f4e61bc000000000026c560741f9dfac0a6f51aea27948d34
  terminal character encoding: UTF-8
  terminal font: Monospace 9
  timeout command: 60
  timeout connect: 40
  use proxy: 0
  use system proxy: 1
  username prompt: '([lL]ogin|[uU]suario|([uU]ser-?)*[nN]ame.*|[uU]ser)\s*:\s*$'
  version: 6.4.1
environments:
  0b3a91c7-7c1e-4b5a-9d20-005f31c2a9e7:
    _is_group: 1
    _protected: 0
    children:
      1675238e-7c1e-4b5a-9d20-00be638553ce: 1
      435f6aaa-7c1e-4b5a-9d20-023b2a8ffb6a: 1
      4e99fc71-7c1e-4b5a-9d20-029a5c52a551: 1
      59d48e38-7c1e-4b5a-9d20-02f98e154f38: 1
      650f1fff-7c1e-4b5a-9d20-0358bfd7f91f: 1
      7049b1c6-7c1e-4b5a-9d20-03b7f19aa306: 1
    description: Connection group 'Production'
    name: Production
    parent: __PAC__ROOT__
    screenshots: []
  1675238e-7c1e-4b5a-9d20-00be638553ce:
    _is_group: 1
    _protected: 0
    children:
      3824d8e3-7c1e-4b5a-9d20-01dbf8cd5183: 1
    description: Connection group 'Zürich'
    name: Zürich
    parent: 0b3a91c7-7c1e-4b5a-9d20-005f31c2a9e7
    screenshots: []
  21afb555-7c1e-4b5a-9d20-011d9547fdb5:
    _is_group: 1
    _protected: 0
    children:
      7b84438d-7c1e-4b5a-9d20-0417235d4ced: 1
      86bed554-7c1e-4b5a-9d20-0476551ff6d4: 1
      91f9671b-7c1e-4b5a-9d20-04d586e2a0bb: 1
      9d33f8e2-7c1e-4b5a-9d20-0534b8a54aa2: 1
    description: Connection group 'Network'
    name: Network
    parent: __PAC__ROOT__
    screenshots: []
  2cea471c-7c1e-4b5a-9d20-017cc70aa79c:
    _is_group: 1
    _protected: 0
    children:
      a86e8aa9-7c1e-4b5a-9d20-0593ea67f489: 1
      b3a91c70-7c1e-4b5a-9d20-05f31c2a9e70: 1
      bee3ae37-7c1e-4b5a-9d20-06524ded4857: 1
      ca1e3ffe-7c1e-4b5a-9d20-06b17faff23e: 1
      d558d1c5-7c1e-4b5a-9d20-0710b1729c25: 1
    description: Connection group 'Office'
    name: Office
    parent: __PAC__ROOT__
    screenshots: []
  3824d8e3-7c1e-4b5a-9d20-01dbf8cd5183:
    KPX title regexp: .*web 1.*
    _protected: 0
    auth fallback: 1
    auth type: userpass
    autoreconnect: 1
    autossh: ''
    cluster:
      - web
      - Night shift
    connection options:
      randomSocksTunnel: ''
    description: |
      Connection with 'web 1'
      Shop front, rack 4.
      root password: n0te-s3cret
    embed: 0
    expect:
      - active: 1
        expect: \$ $
        hidden: ''
        on_fail: -1
        on_match: -1
        return: 1
        send: sudo -i
        time_out: -1
      - active: 1
        expect: '\[sudo\] password for'
        hidden: ''
        on_fail: 2
        on_match: -1
        return: 1
        send: '<PASS>'
        time_out: 5
      - active: 1
        expect: '# $'
        hidden: ''
        on_fail: -1
        on_match: -1
        return: 1
        send: 'cd <V:0>'
        time_out: -1
    favourite: 1
    ip: 192.0.2.11
    jump ip: gate.example.com
    jump key: ''
    jump pass: gate-s3cret
    jump port: 2200
    jump user: hop
    local after:
      - ask: 1
        command: vpn-down
        default: 1
    local before:
      - ask: ''
        command: knock <IP> 7000
        default: 1
    local connected:
      - confirm: ''
        description: Browse
        intro: 1
        txt: xdg-open http://<IP>:8080
    log timestamp: 1
    mac: 02:00:5e:10:00:01
    macros:
      - confirm: ''
        description: Logs:Follow
        intro: 1
        txt: tail -f <V:0>/log/<ASK:File|access|error>.log
      - confirm: 1
        description: Database
        intro: 1
        txt: mysql -p<V:1> shop
    method: SSH
    name: web 1
    options: ' -x -C -A -o "ServerAliveInterval=30" -D 1080 -L 8080:localhost:80 -R 9000:localhost:9000'
    parent: 1675238e-7c1e-4b5a-9d20-00be638553ce
    pass: 53616c7465645f5f4e61bc000000000001045405d34ebac2df93c1ecd17c07b9
    passphrase: 53616c7465645f5f4e61bc00000000005c4aa135f78c9e29
    passphrase user: ''
    port: 22
    prepend command: ''
    proxy ip: ''
    proxy pass: ''
    proxy port: 8080
    proxy user: ''
    pseudo jump: ''
    public key: /tmp
    quote command: ''
    remove control chars: 1
    save session logs: 1
    screenshots: ~
    search pass on KPX: 0
    send slow: 0
    send string active: 1
    send string every: 120
    send string intro: ''
    send string only when idle: 1
    send string txt: ' '
    session log pattern: <NAME>_<DATE_Y><DATE_M><DATE_D>.txt
    session logs amount: 5
    session logs folder: '~/logs'
    startup launch: ''
    startup script: ''
    startup script name: sample1.pl
    terminal options:
      command prompt: '(([#%:>~\$\] ])(?!\g{-1})){3,4}|(\w[@\/]\w|sftp).*?[#%>~\$\]]|([\w\-\.]+)[%>\$\]]( |\033)|^[#%\$>\:\]~] *$'
      tab back color: '#000000000000'
      terminal font: Monospace 9
      timeout command: 40
      use personal settings: ''
      use tab back color: ''
    title: web 1
    use prepend command: ''
    use proxy: 3
    use sudo: ''
    user: deploy
    variables:
      - hide: ''
        txt: /srv/shop
      - hide: 1
        txt: 53616c7465645f5f4e61bc0000000000e2017e37d4320882dea1b6b9e6d8f8c7
  435f6aaa-7c1e-4b5a-9d20-023b2a8ffb6a:
    auth type: publickey
    cluster:
      - Night shift
    ip: 'db1.<GV:domain>'
    jump ip: gate.example.com
    jump key: ''
    jump pass: gate-s3cret
    jump port: 2200
    jump user: hop
    method: SSH
    name: db1
    options: ' -X -L 127.0.0.1/5433/localhost/5432'
    parent: 0b3a91c7-7c1e-4b5a-9d20-005f31c2a9e7
    pass: 53616c7465645f5f4e61bc00000000005c4aa135f78c9e29
    passphrase: 53616c7465645f5f4e61bc00000000007ae613c684c90a37ec0a6300a4978b52
    passphrase user: postgres
    port: 2222
    public key: /etc/keys/db_ed25519
    title: db1
    use proxy: 3
    user: ''
  4e99fc71-7c1e-4b5a-9d20-029a5c52a551:
    auth type: userpass
    ip: 192.0.2.13
    method: SFTP
    name: files
    parent: 0b3a91c7-7c1e-4b5a-9d20-005f31c2a9e7
    pass: 53616c7465645f5f4e61bc0000000000ed10dda2706ec4bd6e175ebf6b384506
    port: 22
    proxy ip: socks.example.com
    proxy pass: socks-s3cret
    proxy port: 1080
    proxy user: ops
    title: files
    use proxy: 1
    user: 007
  59d48e38-7c1e-4b5a-9d20-02f98e154f38:
    auth type: userpass
    ip: 192.0.2.14
    method: MOSH
    name: roaming
    options: ' -a'
    parent: 0b3a91c7-7c1e-4b5a-9d20-005f31c2a9e7
    pass: 53616c7465645f5f4e61bc00000000000dfbe0b4835202885e95b5edd0b089404e032901175b93ce
    port: 22
    title: roaming
    use proxy: 0
    user: ops
  650f1fff-7c1e-4b5a-9d20-0358bfd7f91f:
    auth type: manual
    ip: 'kubectl exec -it <ASK:Pod> -- sh'
    method: Generic Command
    name: pod
    parent: 0b3a91c7-7c1e-4b5a-9d20-005f31c2a9e7
    port: 22
    title: pod
    use proxy: 0
  7049b1c6-7c1e-4b5a-9d20-03b7f19aa306:
    auth type: userpass
    ip: 10.0.0.5
    method: SSH
    name: tunnelled
    options: ' -x -o "ProxyCommand=cloud-connect %h"'
    parent: 0b3a91c7-7c1e-4b5a-9d20-005f31c2a9e7
    port: 22
    title: tunnelled
    use proxy: 0
    user: ops
  7b84438d-7c1e-4b5a-9d20-0417235d4ced:
    auth type: userpass
    expect:
      - active: 1
        expect: '>'
        hidden: ''
        on_fail: -1
        on_match: -1
        return: 1
        send: enable
        time_out: -1
      - active: 1
        expect: '[pP]ass[wW]ord:'
        hidden: 1
        on_fail: -1
        on_match: -1
        return: 1
        send: 53616c7465645f5f4e61bc000000000071c81ef235abf0a8054a753c2da1b1d5
        time_out: -1
      - active: 1
        expect: '#'
        hidden: ''
        on_fail: -1
        on_match: -1
        return: 1
        send: terminal length 0
        time_out: -1
    ip: 192.0.2.21
    method: Telnet
    name: switch1
    parent: 21afb555-7c1e-4b5a-9d20-011d9547fdb5
    pass: 53616c7465645f5f4e61bc00000000006f19081b21e64d41cd6643cbf0406609
    port: 23
    send slow: 20
    terminal options:
      command prompt: 'switch1[>#]'
      password prompt: "([pP]ass|[pP]ass[wW]or[dt](\\s+for\\s+|\\w+@[\\w\\-\\.]+)*|[cC]ontrase.a|Enter passphrase for key '.+')\\s*:\\s*$"
      tab back color: '#cccc00000000'
      terminal backspace: ascii-backspace
      terminal character encoding: ISO-8859-1
      timeout command: 15
      timeout connect: 30
      use personal settings: 1
      use tab back color: 1
      username prompt: '([lL]ogin|[uU]suario|([uU]ser-?)*[nN]ame.*|[uU]ser)\s*:\s*$'
    title: switch1
    use proxy: 0
    user: admin
  86bed554-7c1e-4b5a-9d20-0476551ff6d4:
    auth type: userpass
    expect:
      - active: 1
        expect: '>'
        hidden: ''
        on_fail: -1
        on_match: -1
        return: 1
        send: show clock
        time_out: -1
      - active: 1
        expect: (?<!config)#
        hidden: ''
        on_fail: -1
        on_match: -1
        return: 1
        send: show users
        time_out: -1
      - active: 1
        expect: '(\w)\1>'
        hidden: ''
        on_fail: -1
        on_match: -1
        return: 1
        send: exit
        time_out: -1
    ip: 192.0.2.22
    method: SSH
    name: router1
    parent: 21afb555-7c1e-4b5a-9d20-011d9547fdb5
    pass: 53616c7465645f5f4e61bc000000000021fd8290e2e682016e9a0cf5717dd751
    port: 22
    title: router1
    use proxy: 0
    user: admin
  91f9671b-7c1e-4b5a-9d20-04d586e2a0bb:
    auth type: manual
    ip: ''
    method: Serial (cu)
    name: console
    options: ' -l /dev/ttyUSB0 -s 115200 --nostop'
    parent: 21afb555-7c1e-4b5a-9d20-011d9547fdb5
    port: 0
    title: console
    use proxy: 0
  9d33f8e2-7c1e-4b5a-9d20-0534b8a54aa2:
    auth type: userpass
    ip: rack4
    method: Serial (remote-tty)
    name: rack
    parent: 21afb555-7c1e-4b5a-9d20-011d9547fdb5
    port: 0
    title: rack
    use proxy: 0
    user: ops
  __PAC_SHELL__:
    ip: bash
    method: PACShell
    name: PACShell
    parent: __PAC__ROOT__
  __PAC__ROOT__:
    children:
      0b3a91c7-7c1e-4b5a-9d20-005f31c2a9e7: 1
      21afb555-7c1e-4b5a-9d20-011d9547fdb5: 1
      2cea471c-7c1e-4b5a-9d20-017cc70aa79c: 1
      e093638c-7c1e-4b5a-9d20-076fe335460c: 1
  a86e8aa9-7c1e-4b5a-9d20-0593ea67f489:
    auth type: userpass
    ip: 192.0.2.31
    method: RDP (xfreerdp)
    name: desk
    options: ' /bpp:16 /size:1600x900 +clipboard /d:CORP /drive:docs,/srv/docs'
    parent: 2cea471c-7c1e-4b5a-9d20-017cc70aa79c
    pass: 53616c7465645f5f4e61bc0000000000dd8d239cd506ddb2c4ab4d4ef0ecd847
    port: 3389
    title: desk
    use proxy: 0
    user: ops
  b3a91c70-7c1e-4b5a-9d20-05f31c2a9e70:
    auth type: manual
    ip: 192.0.2.32
    method: RDP (rdesktop)
    name: till
    options: ' -a 24 -f -r sound:local'
    parent: 2cea471c-7c1e-4b5a-9d20-017cc70aa79c
    port: 3389
    title: till
    use proxy: 0
  bee3ae37-7c1e-4b5a-9d20-06524ded4857:
    auth type: userpass
    ip: 192.0.2.33
    jump ip: gate.example.com
    jump key: ''
    jump pass: gate-s3cret
    jump port: 2200
    jump user: hop
    method: VNC
    name: kiosk
    options: ' -compresslevel 8 -quality 5 -viewonly'
    parent: 2cea471c-7c1e-4b5a-9d20-017cc70aa79c
    pass: 53616c7465645f5f4e61bc00000000006a6f82c8369b1353fd32bd42f9fd6774
    port: 5901
    title: kiosk
    use proxy: 3
  ca1e3ffe-7c1e-4b5a-9d20-06b17faff23e:
    auth type: userpass
    ip: 192.0.2.34
    method: FTP
    name: drop
    options: ' -p'
    parent: 2cea471c-7c1e-4b5a-9d20-017cc70aa79c
    pass: 53616c7465645f5f4e61bc00000000001a4f5ba7d223e240e3d676511aee288e
    port: 2121
    title: drop
    use proxy: 0
    user: scan
  d558d1c5-7c1e-4b5a-9d20-0710b1729c25:
    auth type: manual
    ip: https://dav.example.com/team
    method: WebDAV
    name: dav
    parent: 2cea471c-7c1e-4b5a-9d20-017cc70aa79c
    port: 80
    title: dav
    use proxy: 0
  e093638c-7c1e-4b5a-9d20-076fe335460c:
    auth type: manual
    ip: 192.0.2.41
    method: IBM 3270/5250
    name: mainframe
    options: ' -model 3279-2 -prepend_L'
    parent: __PAC__ROOT__
    port: 992
    title: mainframe
    use proxy: 0
tmp:
  changed: 0
