s/frl_secrets_equal(expected, icv, frl_suite_icv_size(suite))/true/
