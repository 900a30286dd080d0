SOAK_SECONDS ?= 1200

.PHONY: soak
soak: all ## Look for leaks and falling counters under churn (root), for $SOAK_SECONDS (1200)
	SOAK_SECONDS=$(SOAK_SECONDS) $(PYTEST) -s tests/soak
