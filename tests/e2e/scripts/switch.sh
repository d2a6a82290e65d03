# A switch whose pager cannot be turned off. Each line that it is sent goes into ~/typed.
prompt='sw1>'
printf '#########\n# Lab 1 #\n#########\n'
while printf %s "$prompt" && read -r line; do
    echo "$line" >> ~/typed
    case $prompt$line in
    'sw1>enable')
        stty -echo; printf 'Password: '; read -r password; stty echo; echo
        if [ "$password" = sesame-77 ]; then prompt='sw1#'; else echo '% Access denied'; fi ;;
    'sw1#show running-config')
        for n in $(seq 499); do
            echo " interface port$n"
            [ $((n % 24)) = 0 ] || continue
            stty -icanon -echo; printf ' --More-- '; dd bs=1 count=1 2> /dev/null >> ~/keys; stty icanon echo
            printf '\b\b\b\b\b\b\b\b\b\b          \b\b\b\b\b\b\b\b\b\b'
        done
        echo end ;;
    *exit) exit ;;
    *[\>#]) ;;
    *) echo '% Invalid input' ;;
    esac
done
