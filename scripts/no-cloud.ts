// Importing this keeps a process, and those that it starts, from asking a cloud's metadata service for credentials.
process.env.AWS_EC2_METADATA_DISABLED = 'true';
process.env.ALIBABA_CLOUD_ECS_METADATA_DISABLED = 'true';
