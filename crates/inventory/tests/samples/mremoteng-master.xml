<?xml version="1.0" encoding="utf-8"?>
<Connections Name="Connections" EncryptionEngine="AES" BlockCipherMode="GCM" KdfIterations="1000" FullFileEncryption="false" Protected="fGqgMRLy8CX99S/ya3E93PbWNpTEqc10WuibuoEImZWn8Z+FyRVaePJz5dYWgqoLtfEum7YUC7KBmwr8pKPE" ConfVersion="2.6">
  <Node Name="web" Type="Connection" Hostname="192.0.2.11" Protocol="SSH2" Port="22" Password="jidjJDLGUZsGyHoQbtEqikptMPKFS5cJ/0QZfat1qrOBU7wJi8yCVXS4uFsl/emvBboY4+UDaA==" />
</Connections>
