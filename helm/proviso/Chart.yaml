apiVersion: v2
name: proviso
description: Reads reviews from Kafka and writes the conditions that limit their statements
type: application
version: 1.1.0
appVersion: 1.1.0
kubeVersion: '>=1.27.0-0'
keywords: [kafka, nlp, opinion-mining, keda]
