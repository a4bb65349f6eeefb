anywarp_script_tests(cli)
