<?xml version="1.0" encoding="utf-8"?>
<VanDyke version="3.0">
	<key name="Credentials">
		<key name="Deploy">
			<string name="Password V2">02:4c5f8855355f20d4282126a4273877bfc4f96ad2aa6d29bc92b736786d8f7e642e9126a3c46980a32ecb649e2f88f12c</string>
			<string name="Username">deploy</string>
		</key>
	</key>
	<key name="Firewalls">
		<key name="Helper">
			<string name="Firewall Type">Local proxy</string>
		</key>
		<key name="Office">
			<string name="Firewall Address">proxy.example.com</string>
			<string name="Firewall Password V2">02:64728291ae47029fd72ea86125bec2854796f6b81a04bb9fd8f076937868e234af7ed11c2dfa111aa3e67553b4e0a62e</string>
			<dword name="Firewall Port">1081</dword>
			<string name="Firewall Type">SOCKS version 5 (username/password)</string>
			<string name="Firewall User">ada@corp</string>
		</key>
	</key>
	<key name="SSH2">
		<dword name="Enable Agent Forwarding">1</dword>
		<string name="Identity Filename V2">~/.ssh/ada.pub</string>
	</key>
	<key name="Sessions">
		<key name="Default">
			<string name="Firewall Name">None</string>
			<string name="Hostname"></string>
			<dword name="Is Session">1</dword>
			<dword name="Line Send Delay">5</dword>
			<string name="Protocol Name">SSH2</string>
			<dword name="[SSH2] Port">22</dword>
		</key>
		<key name="Edge">
			<key name="gate">
				<array name="Description">
					<string>The way in</string>
					<string>Rack 4</string>
				</array>
				<dword name="Enable Agent Forwarding">2</dword>
				<string name="Firewall Name">Office</string>
				<string name="Hostname">gate.example.com</string>
				<dword name="Is Session">1</dword>
				<dword name="Line Send Delay">5</dword>
				<string name="Local Shell Command Pre-connect V2">02:5288c529fc5dfa1cf845f993aa8afa49f0cbbeaf45e0068ee6ebfec0a5bf8b1c499d3d70eb86ad46ac63da92890ff677</string>
				<string name="Protocol Name">SSH2</string>
				<dword name="Use Global Public Key">1</dword>
				<string name="Username">ada</string>
				<dword name="[SSH2] Port">2222</dword>
			</key>
		</key>
		<key name="Lab">
			<key name="console">
				<dword name="Baud Rate">115200</dword>
				<dword name="CTS Flow">1</dword>
				<string name="Com Port">COM3</string>
				<dword name="Data Bits">7</dword>
				<dword name="Parity">2</dword>
				<string name="Protocol Name">Serial</string>
				<dword name="Stop Bits">2</dword>
			</key>
			<key name="pc">
				<string name="Hostname">192.0.2.30</string>
				<string name="Password">ua27fd23a05350aa5397c40cd8bbe5be1d11d853d8b0ffbadb78314a5697644af</string>
				<dword name="Port">3389</dword>
				<string name="Protocol Name">RDP</string>
				<dword name="RDP Redirect Clipboard">0</dword>
				<string name="Username">CORP\ada</string>
				<dword name="[SSH2] Port">22</dword>
			</key>
			<key name="switch">
				<dword name="Character Send Delay">2</dword>
				<string name="Hostname">192.0.2.20</string>
				<dword name="Idle Check">1</dword>
				<string name="Idle String"> \b</string>
				<dword name="Idle Timeout">120</dword>
				<string name="Keyword Set">Cisco</string>
				<dword name="Line Send Delay">50</dword>
				<array name="Login Script V4">
					<string>02:a63f7f54f962019616350e03b63655739c8d1df0819f0d3f6cf18fd6c65ca7d5ae6415921cdc0ec9d4b6b83a6a2bf9d2026ac1abc8ff73f4657173e0376d8631</string>
					<string>02:3d52a0bf6afa7d5a4ace802ab48143b756905ec0fde0d9bfb6eb7f811deeccc6c4216506dab6417746f759b6a1c66b4281ed6c2ec4f28bbbf4b5e7a6443099ac</string>
					<string>02:833b8a630b2c35ca97c49d14f6a6995bf4ff4501f2f62da88d9c0be41c19f674295868963fccd43e1650342a3be9c2958e9259e730acafa96912db19c2f3f523</string>
					<string>02:45a5f685b439d499e8cd2938f314964e2d0dcd7db7888e7d521bc60a7de88da4c8df2a05d4e9d71c1e01fd44f0ea20cc</string>
					<string>02:296095b68b60824c393bcd687b6b3cfeeb08f520ac15048f47f31fb56301e9bd8913c21bfbc8a066376ec46945e28ea9ae7e09882365ceb0b23cefd9820dfec0</string>
				</array>
				<string name="Output Transformer Name">Chinese Simplified (GB2312)</string>
				<dword name="Port">2003</dword>
				<string name="Protocol Name">Telnet</string>
				<dword name="Send Initial Carriage Return">1</dword>
				<dword name="Use Login Script">1</dword>
				<dword name="Wait For Prompt">1</dword>
				<string name="Wait For Prompt Text">(config)#</string>
			</key>
			<key name="vax">
				<string name="Hostname">192.0.2.31</string>
				<string name="Protocol Name">RLogin</string>
			</key>
		</key>
		<key name="Prod">
			<key name="EU">
				<key name="db">
					<dword name="Auto Reconnect">1</dword>
					<string name="Compression List">zlib@openssh.com,none</string>
					<string name="Firewall Name">Session:edge\Gate</string>
					<string name="Hostname">192.0.2.10</string>
					<string name="Identity Filename V2">C:\Users\ada\db.pub::rawkey</string>
					<dword name="Is Session">1</dword>
					<dword name="Line Send Delay">5</dword>
					<string name="Log Filename V2">~/logs/%S-%Y%M%D.log</string>
					<dword name="Log Timestamp Each Line">1</dword>
					<string name="Password V2">03:3365093ae54fd35ea7f758f66c361860b15948fe9fc5492f275bb7c8e5fc1254bf9124bab61928df27f45a6f01d1bff680e78cce102ed1a38f23a90816185a711ab6497de36c2fb2e223b0b384892861</string>
					<array name="Port Forward Table V3">
						<string>1|pg|5432|0||5432||</string>
						<string>1|web|0.0.0.0,8080|1|2001:db8::1|80||</string>
						<string>1|socks|1080|0|socks,|||</string>
						<string>0|old|9000|0||22||</string>
					</array>
					<string name="Protocol Name">SSH2</string>
					<array name="Reverse Forward Table V3">
						<string>1|back|2200|1|192.0.2.9|22||</string>
					</array>
					<dword name="Session Password Saved">1</dword>
					<dword name="Start Log Upon Connect">1</dword>
					<dword name="Use Global Public Key">0</dword>
					<string name="Username">dba</string>
					<dword name="[SSH2] Port">22</dword>
				</key>
			</key>
			<key name="hidden">
				<string name="Firewall Name">Helper</string>
				<string name="Hostname">192.0.2.12</string>
				<dword name="Is Session">1</dword>
				<dword name="Line Send Delay">5</dword>
				<string name="Protocol Name">SSH2</string>
				<dword name="[SSH2] Port">22</dword>
			</key>
			<key name="web">
				<string name="Cipher List">aes128-cbc,aes128-ctr</string>
				<string name="Credential Title">Deploy</string>
				<string name="Firewall Name">Session:Prod/EU/db</string>
				<string name="Hostname">192.0.2.11</string>
				<dword name="Is Session">1</dword>
				<dword name="Line Send Delay">5</dword>
				<string name="Protocol Name">SSH2</string>
				<string name="Shell Command">tmux attach</string>
				<dword name="Use Shell Command">1</dword>
				<string name="Username">stale</string>
				<dword name="[SSH2] Port">22</dword>
			</key>
		</key>
	</key>
</VanDyke>
