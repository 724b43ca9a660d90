"""`ferrule verify`: disturbs the cable between two gateways, and checks what comes out of them."""
