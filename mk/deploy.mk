.PHONY: deploy-files hurried-rules backtest sizing check-kubernetes
deploy-files: ## Rewrite the rules, dashboards and PrometheusRule from deploy/generate
	$(PYTHON) -m deploy.generate

hurried-rules: ## Copy deploy/prometheus to build/hurried, with seconds for hours; for demonstrations
	@mkdir -p $(BUILD)/hurried
	@for file in $(notdir $(wildcard deploy/prometheus/*.yml)); do \
		sed -f tests/rules/hurry.sed deploy/prometheus/$$file >$(BUILD)/hurried/$$file || exit; done

backtest: ## Score the cache-miss alert on a simulated fleet, which takes minutes; takes $ARGS
	$(PYTHON) tests/rules/backtest.py $(ARGS)

sizing: sim ## Measure what simulated hosts cost a Prometheus with the rules, in eight minutes
	BUILD=$(BUILD) $(PYTHON) tests/rules/sizing.py $(ARGS)

check-kubernetes: ## Check the manifests against kube-apiserver and etcd, found on PATH
	$(PYTEST) tests/kubernetes
