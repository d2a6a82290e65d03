<?xml version="1.0" encoding="utf-8"?>
<mrng:Connections xmlns:mrng="http://mremoteng.org" Name="Connections" EncryptionEngine="AES" BlockCipherMode="GCM" KdfIterations="1000" FullFileEncryption="false" Protected="r6hcaMQ7bXmAr+3meapB6TEWC2FLQ9u5T3gdHerjt6kvdT2INzDaRAX4fFu3WR0MxVFIV4QTzII/vFz4MsuUIVAi" ConfVersion="2.7">
  <Node Name="Prod" Type="Container" Protocol="SSH2" Port="2222" Username="deploy" InheritUsername="true" Password="VqojQpPz3xiNp9n9Goxx0HCUJhDTF+liwVPDnqM5XNSK1AM0FWhjm26UytmqoC/ZuEQiod77o/U4+Y7Z" SSHTunnelConnectionName="gate" Descr="Production">
    <Node Name="gate" Type="Connection" Id="1" Hostname="gate.example.com" Protocol="SSH2" Port="22" Username="ada" InheritSSHTunnelConnectionName="true" SSHOptions="-A -L 8080:localhost:80" PuttySession="Default Settings" />
    <Node Name="EU" Type="Container" Protocol="RDP" Port="3389" InheritProtocol="true" InheritPort="True" InheritUsername="true" InheritPassword="true" InheritSSHTunnelConnectionName="true" InheritDescription="true">
      <Node Name="db" Type="Connection" Id="2" Hostname="192.0.2.10" Protocol="RDP" Port="3389" Username="stale" InheritProtocol="true" InheritPort="true" InheritUsername="true" InheritPassword="true" InheritSSHTunnelConnectionName="true" InheritDescription="true" OpeningCommand="cd /srv/{name}" MacAddress="02-00-5E-10-00-01" Favorite="true" UserField="rack 4" PreExtApp="VPN" />
    </Node>
  </Node>
  <Node Name="pc" Type="Connection" Id="3" Hostname="192.0.2.30" Protocol="RDP" Port="3389" Username="ada" Domain="CORP" Resolution="Res1600x900" Colors="Colors32Bit" ConnectToConsole="true" RedirectDiskDrives="Local" RDGatewayUsageMethod="Always" RDGatewayHostname="rd.example.com" RDGatewayUseConnectionCredentials="No" RDGatewayUsername="gw" />
  <Node Name="kiosk" Type="Connection" Id="4" Hostname="192.0.2.31" Protocol="VNC" Port="5901" VNCViewOnly="true" VNCProxyType="ProxySocks5" VNCProxyIP="proxy.example.com" VNCProxyPort="1081" VNCProxyUsername="ada" VNCProxyPassword="BYSQYEMflBujBC2p7KTcDlfpo1Zn5QI8BhP5sMSxBxb9SaCe8pzveZ3/0O7wCqqSWE5s1l5sCw==" />
  <Node Name="switch" Type="Connection" Id="5" Hostname="192.0.2.20" Protocol="Telnet" Port="23" Username="admin" Password="HnBhf06yROepI1SmDLxNhGmCwOYGATo1PJTflAHT8s7fMV2XOPNs3uFdhXIoyEhV1w==" PuttySession="Serif" />
  <Node Name="wiki" Type="Connection" Id="6" Hostname="wiki.example.com" Protocol="HTTPS" Port="443" />
  <Node Name="stray" Type="Connection" Id="7" Hostname="192.0.2.32" Protocol="SSH2" Port="22" SSHTunnelConnectionName="pc" />
  <Node Name="vault" Type="Connection" Id="8" Hostname="192.0.2.33" Protocol="RDP" Port="3389" RDGatewayUsageMethod="Detect" RDGatewayHostname="rd.example.com" RDGatewayUseConnectionCredentials="SmartCard" />
</mrng:Connections>
