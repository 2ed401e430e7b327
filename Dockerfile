# Targets: cpu (the default), gpu and gpu-tensorflow. See docs/kubernetes.md.
# Nothing is written at run time and all files belong to root, so any of them runs with --read-only.

FROM node:24-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json tsconfig.types.json LICENSE ./
COPY scripts scripts
COPY src src
COPY schemas schemas
COPY models models
RUN npm run prepare

# What runs: no sources, no development packages, and only this platform's ONNX Runtime, which `prepare` put in dist/.
FROM build AS package
RUN npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
  && rm -r src scripts tsconfig.json tsconfig.types.json .npmrc \
  && chmod -R a+rX,go-w .

FROM build AS cuda-provider
RUN ONNXRUNTIME_NODE_INSTALL=cuda12 node node_modules/onnxruntime-node/script/install.js \
  && mkdir /provider \
  && cp node_modules/onnxruntime-node/bin/napi-v6/linux/x64/libonnxruntime_providers_cuda.so \
    node_modules/onnxruntime-node/bin/napi-v6/linux/x64/libonnxruntime_providers_shared.so /provider \
  && chmod a+r /provider/*

# ONNX Runtime 1.31 links CUDA 13 and is built for cuDNN 9, although its installer still calls the download cuda12.
FROM nvidia/cuda:13.0.2-cudnn-runtime-ubuntu24.04 AS gpu
COPY --from=build /usr/local/bin/node /usr/local/bin/node
COPY --from=package /app /app
COPY --from=cuda-provider /provider /app/dist/vendor/onnxruntime-node/bin/napi-v6/linux/x64
RUN --mount=source=scripts/require-libraries.sh,target=/require-libraries.sh \
  sh /require-libraries.sh /app/dist/vendor/onnxruntime-node/bin/napi-v6/linux/x64/libonnxruntime_providers_cuda.so \
    libcudnn.so.9 \
  && ln -s /app/dist/cli/main.js /usr/local/bin/proviso \
  && proviso --version
ENV NODE_ENV=production PROVISO_HTTP_HOST=0.0.0.0 PROVISO_DEVICE=cuda
USER 10001:10001
EXPOSE 9464
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["serve"]

# Node 22, because the binding may have to be compiled, and Node 24's headers need a newer compiler than this Ubuntu's.
FROM node:22-bookworm-slim AS node-22

FROM nvidia/cuda:11.2.2-cudnn8-runtime-ubuntu20.04 AS cuda-11

FROM cuda-11 AS tensorflow-binding
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends g++ make python3
COPY --from=node-22 /usr/local /usr/local
WORKDIR /app
COPY package.json ./
COPY scripts/tensorflow.js scripts/
# There is no pip here, so a failed download of the CUDA build cannot end in the CPU build.
RUN node scripts/tensorflow.js && chmod -R a+rX .cache

FROM cuda-11 AS gpu-tensorflow
COPY --from=node-22 /usr/local/bin/node /usr/local/bin/node
COPY --from=package /app /app
COPY --from=tensorflow-binding /app/.cache/tensorflow /app/.cache/tensorflow
# TensorFlow 2.9 opens its CUDA libraries by name, and goes on without a GPU if one is missing.
RUN --mount=source=scripts/require-libraries.sh,target=/require-libraries.sh \
  sh /require-libraries.sh /app/.cache/tensorflow/node_modules/@tensorflow/tfjs-node-gpu/deps/lib/libtensorflow.so \
    libcudart.so.11.0 libcublas.so.11 libcublasLt.so.11 libcufft.so.10 libcurand.so.10 libcusolver.so.11 \
    libcusparse.so.11 libcudnn.so.8 \
  && ln -s /app/dist/cli/main.js /usr/local/bin/proviso \
  && proviso --version
ENV NODE_ENV=production PROVISO_HTTP_HOST=0.0.0.0 PROVISO_RUNTIME=tensorflow PROVISO_DEVICE=cuda
USER 10001:10001
EXPOSE 9464
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["serve"]

FROM node:24-bookworm-slim AS cpu
COPY --from=package /app /app
WORKDIR /usr/local/bin
RUN ln -s ../../../app/dist/cli/main.js proviso
WORKDIR /
ENV NODE_ENV=production PROVISO_HTTP_HOST=0.0.0.0
USER 10001:10001
EXPOSE 9464
# No shell and no npm in between: SIGTERM goes to Proviso, which drains.
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["serve"]
