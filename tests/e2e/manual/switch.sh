# A switch that knows the commands of the manual's scripts.
prompt='sw1>'
while printf %s "$prompt" && read -r line; do
    case $prompt$line in
    'sw1>enable')
        stty -echo; printf 'Password: '; read -r password; stty echo; echo
        if [ "$password" = sesame-77 ]; then prompt='sw1#'; else echo '% Access denied'; fi ;;
    *'show version') echo 'Switch Software, Version 15.2 (release)' ;;
    *'show running-config') printf 'hostname sw1\nend\n' ;;
    'sw1#copy running-config startup-config') printf 'Building configuration...\n[OK]\n' ;;
    *[\>#]) ;;
    *) echo '% Invalid input' ;;
    esac
done
