# SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
# An unchanged service that makes its own image at its first start. See doc/containers.md.

# The image of examples/base.
FROM thaw-jdk
# Mount a volume here, so that the images outlive the container.
RUN install -d -o 10001 -g 10001 /cache
COPY app.jar /app/app.jar
USER 10001:10001
EXPOSE 8080
ENTRYPOINT ["java", "-XX:CRaCCache=/cache/images", "-jar", "/app/app.jar"]
