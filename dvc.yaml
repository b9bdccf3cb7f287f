# bearinglab fetch && dvc repro
#
# DVC does not compose Hydra configs. The `resolve` stages do, and later stages depend on their
# output, so an edit in conf/ reruns only the stages whose resolved config changed.
# `--config-path conf` makes a stage read the conf/ beside this file and not the installed one,
# which differ under `dvc exp run --temp` or `--queue`.
stages:
  verify:
    # By now DVC has re-pinned any altered data without a word. Refuse it and put the pin back.
    cmd: bearinglab fetch || (git checkout HEAD -- data.dvc && exit 1)
    deps: [data]

  resolve:
    foreach:
      al_forest: run experiment=al_forest
      naive_bayes: run experiment=naive_bayes
      tune: tune experiment=al_forest split=time
    do:
      cmd: bearinglab ${item} --config-path conf --cfg job --resolve > results/${key}.yaml
      deps: [conf]
      outs:
        - results/${key}.yaml: {cache: false}

  features_al_forest:
    cmd: >-
      bearinglab features --config-path conf experiment=al_forest
      feature_cache=results/features/al_forest
    deps: [data, src/bearinglab]
    params:
      - results/al_forest.yaml: [dataset, window, features]
    outs:
      - results/features/al_forest

  features_naive_bayes:
    cmd: >-
      bearinglab features --config-path conf experiment=naive_bayes
      feature_cache=results/features/naive_bayes
    deps: [data, src/bearinglab]
    params:
      - results/naive_bayes.yaml: [dataset, window, features, protocol.rivals]
    outs:
      - results/features/naive_bayes

  tune:
    # The paper's random windows overlap, so under its split tuning would see the test samples.
    cmd: >-
      bearinglab tune --config-path conf experiment=al_forest split=time seed=${seed}
      search.trials=${tuning.trials} search.tolerance=${tuning.tolerance}
      search.metric=confident_accuracy search.storage=results/tune/optuna.db
      feature_cache=results/features/al_forest output_dir=results/tune
    deps: [data, src/bearinglab, results/tune.yaml, results/features/al_forest]
    outs:
      - results/tune/optuna.db
      - results/tune/conf/experiment/tuned.yaml: {cache: false}
      - results/tune/trials.csv: {cache: false}
    metrics:
      - results/tune/metrics.json: {cache: false}

  al_forest:
    cmd: >-
      bearinglab run --config-path conf experiment=al_forest seed=${seed} repeats=${repeats}
      feature_cache=results/features/al_forest output_dir=results/al_forest
    deps: [data, src/bearinglab, results/al_forest.yaml, results/features/al_forest]
    outs:
      - results/al_forest/summary.json
      - results/al_forest/curves.csv
      - results/al_forest/mean_curves.csv
      - results/al_forest/model
    metrics:
      - results/al_forest/metrics.json: {cache: false}

  al_forest_tuned:
    cmd: >-
      bearinglab run --config-path conf experiment=tuned repeats=${repeats} --config-dir results/tune/conf
      feature_cache=results/features/al_forest output_dir=results/al_forest_tuned
    deps:
      - data
      - src/bearinglab
      - results/tune.yaml
      - results/features/al_forest
      - results/tune/conf/experiment/tuned.yaml
    outs:
      - results/al_forest_tuned/summary.json
      - results/al_forest_tuned/curves.csv
    metrics:
      - results/al_forest_tuned/metrics.json: {cache: false}

  naive_bayes:
    cmd: >-
      bearinglab run --config-path conf experiment=naive_bayes seed=${seed}
      feature_cache=results/features/naive_bayes output_dir=results/naive_bayes
    deps: [data, src/bearinglab, results/naive_bayes.yaml, results/features/naive_bayes]
    outs:
      - results/naive_bayes/summary.json
      - results/naive_bayes/scores.csv
    metrics:
      - results/naive_bayes/metrics.json: {cache: false}

  compare:
    cmd: >-
      bearinglab compare results/al_forest results/al_forest_tuned results/naive_bayes
      --metric confident_accuracy --target 0.95 --output-dir results/comparison
    deps:
      - src/bearinglab
      - results/al_forest/summary.json
      - results/al_forest/curves.csv
      - results/al_forest_tuned/summary.json
      - results/al_forest_tuned/curves.csv
      - results/naive_bayes/summary.json
      - results/naive_bayes/scores.csv
    outs:
      - results/comparison

plots:
  - Confident accuracy:
      x: labels
      y:
        results/al_forest/mean_curves.csv: [confident_accuracy, random/confident_accuracy]
      y_label: confident accuracy
  - results/tune/trials.csv:
      template: scatter
      x: classifier.n_estimators
      y: score
