.PHONY: deploy-files backtest check-kubernetes
deploy-files: ## Rewrite the rules, dashboards and PrometheusRule from deploy/generate
	$(PYTHON) -m deploy.generate

backtest: ## Score the cache-miss alert on a simulated fleet, in some ten minutes; takes $ARGS
	$(PYTHON) tests/rules/backtest.py $(ARGS)

check-kubernetes: ## Check the manifests against kube-apiserver and etcd, found on PATH
	$(PYTEST) tests/kubernetes
