# Captures svyglm().

add_model_class("svyglm", describe = function(fit) {
  list(estimator = c(find_glm_estimator(fit$family), "glm")[[1]], weights = "the survey design")
})

add_hook(c("svyglm.survey.design", "svyglm.svyrep.design"), record_summarized_fit)
