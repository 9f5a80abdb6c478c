# A stand-in for your program. It reads one line, {"id": …, "input": …}, and prints its answer.
read -r request
case "${request#*\"input\"}" in
  *open*) echo "9 am" ;;
  *closed*) echo "Sunday" ;;
  *cost*) echo "5 euros" ;;
  *delivery*) echo "3 days" ;;
  *return*) echo "30 days" ;;
esac
