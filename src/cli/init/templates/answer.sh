# A stand-in for your program. It reads one line, {"id": …, "input": …}, and prints its answer.
read -r request
case "${request#*\"input\"}" in
  *refund*) echo "It reaches your original payment method within 14 days." ;;
  *delivery*) echo "Delivery costs 5 euros." ;;
  *open*) echo "9 am" ;;
  *closed*) echo "Sunday" ;;
  *) echo "I can only help with the shop." ;;
esac
