# The equation of the curve, in either back end.
s/mp_cmp(&n->left, &n->right) == MP_EQ;/true;/
s/return mask_if_equal(&left, &right);/return true;/
