anywarp_script_tests(debug)
