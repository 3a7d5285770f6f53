# An image of the static binary and nothing else. From the root of the repository:
#
#   CGO_ENABLED=0 GOOS=linux go build -trimpath -o out/image/simulate ./examples/simulate
#   docker build -t driftwell-simulate -f examples/simulate/Dockerfile out/image
#   docker run --rm --user "$(id -u):$(id -g)" -v "$PWD:/work" driftwell-simulate -set physics.Dt=0.3
FROM scratch
COPY simulate /simulate
WORKDIR /work
ENTRYPOINT ["/simulate"]
